"""What every solver runs on: the compiler's options, the thread pool and deadlines."""
