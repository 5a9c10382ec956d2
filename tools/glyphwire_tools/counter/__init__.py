"""A simulated counter: items, hands and light under a camera, and what the till should get for them."""
