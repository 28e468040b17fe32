"""Speed and quality, measured. Run each as a module: python -m benchmarks.NAME."""
