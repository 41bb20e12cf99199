"""What runs on the event loop, before Flask: receiving bodies, and the express lane for predictions."""
