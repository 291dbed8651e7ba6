"""Statistics of independent continuous draws, settled by the theorems on their distributions and not by integration."""
