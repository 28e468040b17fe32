"""Estimators judged on test counts: errors, tuning and calibration."""
