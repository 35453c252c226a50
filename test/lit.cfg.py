# ruff: noqa: F821 (lit defines `config` and `lit_config`)
import lit.formats

config.name = "quatrain"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.excludes = ["node_modules"]
config.test_source_root = __file__.removesuffix("lit.cfg.py")
config.test_exec_root = lit_config.params.get("output", config.test_source_root + "../build/lit")
