"""Belt life: from surveys and tonnes to a wear-out date, a shutdown and an order."""
