"""The column beside the grid: weights, the composite, scores and how learning goes."""
