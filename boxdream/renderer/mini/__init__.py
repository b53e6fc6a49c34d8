"""`mini`: a chunk-autoregressive video diffusion transformer that is small enough to play on a CPU."""
