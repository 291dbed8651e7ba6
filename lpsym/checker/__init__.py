"""The certificate format and the rules that give verdicts. Trusted."""
