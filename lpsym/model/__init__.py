"""Terms and what they mean. Trusted."""
