"""The task agent. The controller, not the model, decides what runs and whether the work is done."""
