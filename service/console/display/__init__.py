"""What the pages say and draw: words, figures, pictures and curl commands. Nothing here changes anything."""
