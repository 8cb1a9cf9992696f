"""What every stage computes with: kernels, threads, seeds, sampling and intervals."""
