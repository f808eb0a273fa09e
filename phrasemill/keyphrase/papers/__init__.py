"""`--preset paper`: each method as its paper describes it."""
