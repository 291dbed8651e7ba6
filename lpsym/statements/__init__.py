"""What can be stated: the vocabulary, terms and their notation, certificates, and the errors and limits."""
