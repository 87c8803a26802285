//! The numbers that name the parts of a typed program. Each kind is a type of its own, and is the
//! only index that its tables take.

macro_rules! id_types {
    ($($(#[$documentation:meta])* $name:ident;)+) => {$(
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(usize);

        impl $name {
            #[inline(always)]
            pub const fn new(index: usize) -> Self {
                Self(index)
            }

            #[inline(always)]
            pub const fn index(self) -> usize {
                self.0
            }
        }

        impl From<usize> for $name {
            #[inline(always)]
            fn from(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl From<$name> for usize {
            #[inline(always)]
            fn from(id: $name) -> Self {
                id.index()
            }
        }
    )+};
}

id_types! {
    /// A function's place among those of its program.
    FunctionId;
    /// A global's place among those of its program.
    GlobalId;
    /// A local's place among those of its function.
    LocalId;
    /// Tells one label from the others of its function.
    LabelId;
    /// A class's place among those that the checker knows.
    ClassId;
    /// A scope's place among those that the checker has opened. A later one has a greater id, so
    /// the scopes of the built-in headers come before those of the user's file.
    ScopeId;
}
