// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.4;

/// A Groth16 verifier on BN254 for one verifying key, written by Quatrain. Anyone can turn a valid proof into another
/// for the same statement, so never use a proof as an identifier.
contract Verifier {
    uint256 private constant ORDER = $order;
    uint256 private constant BASE = $base;

    /// The statement as elements of the field, in the layout of snarkjs's calldata.
    function verifyProof(uint256[2] calldata a, uint256[2][2] calldata b, uint256[2] calldata c$input_parameter)
        public view returns (bool)
    {
        uint256[2] memory x = [uint256($first_x), $first_y];
$accumulation
        if (a[1] >= BASE) return false;
        uint256[24] memory pairs = [
            a[0], (BASE - a[1]) % BASE, b[0][0], b[0][1], b[1][0], b[1][1],
            $alpha,
            $beta,
            x[0], x[1],
            $gamma,
            c[0], c[1],
            $delta
        ];
        // The precompile fails for a point off its curve or outside its group, and then keeps all the gas it was given.
        (bool done, bytes memory answer) = address(8).staticcall{gas: 1000000}(abi.encode(pairs));
        return done && answer.length == 32 && abi.decode(answer, (uint256)) == 1;
    }

    /// Adds `value` times a point to `x`.
    function accumulate(uint256[2] memory x, uint256 pointX, uint256 pointY, uint256 value) private view returns (bool) {
        if (value >= ORDER) return false;
        (bool done, bytes memory answer) = address(7).staticcall(abi.encode(pointX, pointY, value));
        if (!done) return false;
        (done, answer) = address(6).staticcall(abi.encodePacked(x, answer));
        if (done) (x[0], x[1]) = abi.decode(answer, (uint256, uint256));
        return done;
    }
$typed}
