"""Airflow, MLflow and the report as processes on this machine."""
