"""The makers of cases, a module for each family. Importing one registers its recipes."""

from . import arrays, elementwise, indexing, nd4j, ordering, products, reductions, sampling, shapes

__all__ = ["arrays", "elementwise", "indexing", "nd4j", "ordering", "products", "reductions", "sampling", "shapes"]
