"""What a task's whole diff may not contain, however it was made."""
