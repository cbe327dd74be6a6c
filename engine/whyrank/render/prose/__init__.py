"""What a text says, and in what order. A language's templates word it."""
