"""What is measured from each recording, once, when it arrives."""
