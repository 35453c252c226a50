"""Proof systems: Groth16 with snarkjs's files and a Solidity verifier, and Ginger's batches."""
