"""What tl-record runs inside the program that it records."""
