fn main() {
    warpscope_workers::errands::serve();
}
