"""For those who keep wildprint running: logs, metrics, a health check, and restarts after a crash."""
