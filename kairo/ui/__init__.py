"""The Streamlit app. It draws, and calls `User` for everything else."""
