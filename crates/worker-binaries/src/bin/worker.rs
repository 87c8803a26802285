fn main() {
    warpscope_workers::simulator::serve();
}
