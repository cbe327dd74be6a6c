"""The workbench: a model in the browser. It is a front end over `Model`, and computes nothing itself."""
