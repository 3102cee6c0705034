"""Speed and model quality. Run each as `python -m benchmarks.NAME`; docs/ holds the figures."""
