"""The only place that reads bytes. Each library is imported when its kind of file is first read."""
