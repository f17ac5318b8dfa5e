"""The site's databases. No other package opens them."""
