"""SumLLaMA: preparing reports, its two training stages, and its evaluation."""
