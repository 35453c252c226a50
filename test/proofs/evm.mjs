// node evm.mjs CONTRACT.sol CALLS.json: compiles and deploys the contract, and prints what each [name, arguments] returns.
import { readFileSync } from "node:fs";
import { createEVM } from "@ethereumjs/evm";
import { Interface, getBytes } from "ethers";
import solc from "solc";

const [source, calls] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
const settings = { outputSelection: { "*": { "*": ["abi", "evm.bytecode.object"] } } };
const built = JSON.parse(solc.compile(JSON.stringify({ language: "Solidity", sources: { v: { content: source } }, settings })));
if (built.errors) throw new Error(built.errors.map((error) => error.formattedMessage).join("\n"));

const { abi, evm: code } = built.contracts.v.Verifier;
const [evm, contract, gasLimit] = [await createEVM(), new Interface(abi), 30_000_000n];
const { createdAddress: to } = await evm.runCall({ data: getBytes(`0x${code.bytecode.object}`), gasLimit });
const results = [];
for (const [name, values] of JSON.parse(calls)) {
  const { execResult } = await evm.runCall({ to, data: getBytes(contract.encodeFunctionData(name, values)), gasLimit });
  results.push(contract.decodeFunctionResult(name, execResult.returnValue)[0]);
}
console.log(JSON.stringify(results));
