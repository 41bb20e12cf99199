"""Vector arithmetic for compiled code. No other package may write LLVM intrinsics."""
