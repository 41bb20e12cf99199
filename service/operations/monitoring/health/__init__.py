"""How a released model is doing, from its log: by period, in pictures, and as gauges and events."""
