"""What is kept on disk: a run's folder, model.json and the CSV traces."""
