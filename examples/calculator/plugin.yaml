name: calculator
version: 1.0.0
description: Evaluates arithmetic for the model, and for you as /calc
provides_tools:
  - calculate
