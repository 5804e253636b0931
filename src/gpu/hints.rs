//! What a back end may use to make a kernel faster. None of it changes a result, and only CUDA heeds it.

#[derive(Clone, Copy, Default)]
pub struct Hints {
    /// How many workgroups should fit a multiprocessor, if that has been tuned.
    pub resident: Option<usize>,
    pub loads: Loads,
}

impl Hints {
    pub fn resident(resident: Option<usize>) -> Self {
        Self { resident, ..Self::default() }
    }
}

/// How the cache should treat a kernel's loads of reals from the buffers that it only reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Loads {
    #[default]
    Plain,
    /// Each fetches more of its row, which the next workgroup is about to want.
    Wide,
    /// What they fetch is the first to go, so that what the kernel writes stays for the next one.
    Fleeting,
}
