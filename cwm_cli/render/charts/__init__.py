"""Charts, from which views are composed. Each owns a panel and describes a model's marks on it."""
