"""What running the product needs around the doors: first run, proxies, outages."""
