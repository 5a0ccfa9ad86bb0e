//! Lets cargo alone link the module on macOS, as the test script has it do.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
