"""Groth16: statements, snarkjs's files, the steps of a proof, and the Solidity verifier."""
