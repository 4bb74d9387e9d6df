"""From a treebank to a wheel: resumable training, distillation and packaging."""
