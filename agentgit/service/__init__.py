"""Every question and every write, as typed functions. Front ends call nothing else."""
