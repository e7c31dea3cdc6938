//! A built design in this process. All the crate's `unsafe` is here, and all that it calls is in `shim.cpp`.

#![expect(unsafe_code, reason = "a Verilated model is foreign code")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::NonNull;
use std::sync::Arc;

use multiplus_input::Error;

use super::watchdog::Pulse;

type Handle = NonNull<c_void>;

/// The functions of one design's shared library.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Library {
    create: unsafe extern "C" fn(c_int) -> Option<Handle>,
    destroy: unsafe extern "C" fn(Handle),
    state: unsafe extern "C" fn(Handle, &mut usize) -> *mut u8,
    eval: unsafe extern "C" fn(Handle, u64, c_int, &mut bool) -> *const c_char,
    remember: unsafe extern "C" fn(Handle),
    has_changed: unsafe extern "C" fn(Handle) -> bool,
    describe: unsafe extern "C" fn(Handle) -> *const c_char,
}

impl Library {
    /// `path` must be what [`compile`](super::compile) returned.
    pub fn load(path: &Path) -> Result<Self, Error> {
        // SAFETY: the library is built from `shim.cpp`, whose functions have these types. It is never unloaded,
        // so they stay valid, as do the destructors of its thread-local variables.
        let load = || unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path.as_os_str())?));
            Ok(Self {
                create: *library.get("multiplus_create")?,
                destroy: *library.get("multiplus_destroy")?,
                state: *library.get("multiplus_state")?,
                eval: *library.get("multiplus_eval")?,
                remember: *library.get("multiplus_remember")?,
                has_changed: *library.get("multiplus_has_changed")?,
                describe: *library.get("multiplus_describe")?,
            })
        };
        load().map_err(|error: libloading::Error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            Error::new(path.display(), format_args!("cannot be loaded: {cause}"))
                .within("Delete it, and it is built again")
        })
    }
}

/// Up to 64 adjacent bits of a model's state, within eight bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    offset: usize,
    shift: u32,
    pub width: u32,
}

impl Field {
    /// The `width` bits from bit `low` of the variable at `offset`, the most significant first.
    pub fn spanning(offset: usize, low: usize, width: usize) -> Vec<Self> {
        let first = width.min(64 - low % 8);
        let field = Self { offset: offset + low / 8, shift: low as u32 % 8, width: first as u32 };
        let mut fields =
            if first < width { Self::spanning(offset, low + first, width - first) } else { Vec::new() };
        fields.push(field);
        fields
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

/// How a model is evaluated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode {
    /// Whether its assertions are checked.
    pub asserts: bool,
    /// Whether what it prints goes to standard error.
    pub echoes: bool,
}

/// Why a model has stopped.
#[derive(Clone, Debug)]
pub(crate) struct Trouble {
    pub message: String,
    /// It cannot go on, as it can after `$finish` or an assertion.
    pub is_fatal: bool,
}

/// One instance of a design.
#[derive(Debug)]
pub(crate) struct Model {
    library: Library,
    handle: Handle,
    state: *mut u8,
    size: usize,
    pulse: Arc<Pulse>,
}

// SAFETY: an instance has a context of its own, which each call makes the thread's.
unsafe impl Send for Model {}

impl Model {
    /// Registers start as zeros if `power_up` is 0, as ones if it is 1, and else at random from that seed.
    pub fn new(library: Library, name: &str, power_up: u32) -> Option<Self> {
        let mut size = 0;
        // SAFETY: `create` takes any number that is not negative, and `state` the handle that it returns.
        unsafe {
            let handle = (library.create)((power_up & c_int::MAX as u32) as c_int)?;
            let state = (library.state)(handle, &mut size);
            Some(Self { library, handle, state, size, pulse: Pulse::new(name) })
        }
    }

    /// The bytes of its state.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The lines that [`Variables`](super::Variables) reads.
    pub fn describe(&mut self) -> String {
        // SAFETY: the handle is live, and the text is the instance's until the next such call.
        unsafe { CStr::from_ptr((self.library.describe)(self.handle)).to_string_lossy().into_owned() }
    }

    #[inline]
    fn word(&self, field: Field) -> *mut u64 {
        assert!(field.offset + 8 <= self.size, "a field lies within its model");
        self.state.wrapping_add(field.offset).cast()
    }

    #[inline]
    pub fn read(&self, field: Field) -> u64 {
        // SAFETY: `word` is within the state, which lives as long as the handle.
        (unsafe { self.word(field).read_unaligned() }) >> field.shift & field.mask()
    }

    /// `field` must be of an input, so that the bits around it are written back as they were.
    #[inline]
    pub fn write(&mut self, field: Field, value: u64) {
        let (word, mask) = (self.word(field), field.mask() << field.shift);
        // SAFETY: as for `read`, and nothing else runs the model meanwhile.
        unsafe { word.write_unaligned(word.read_unaligned() & !mask | value << field.shift & mask) };
    }

    /// Brings it to rest with its present inputs.
    #[inline]
    pub fn eval(&mut self, nanoseconds: u64, mode: Mode) -> Result<(), Trouble> {
        let (flags, mut is_fatal) = (c_int::from(mode.asserts) | c_int::from(mode.echoes) << 1, false);
        // SAFETY: the handle is live, no exception leaves the call, and any text is the instance's until the next.
        unsafe {
            match self
                .pulse
                .during(nanoseconds, || (self.library.eval)(self.handle, nanoseconds, flags, &mut is_fatal))
            {
                text if text.is_null() => Ok(()),
                text => {
                    Err(Trouble { message: CStr::from_ptr(text).to_string_lossy().into_owned(), is_fatal })
                }
            }
        }
    }

    /// Keeps a copy of its state, until this thread next does so.
    pub fn remember(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.library.remember)(self.handle) }
    }

    /// Whether its state differs from that copy.
    pub fn has_changed(&self) -> bool {
        // SAFETY: the handle is live, and the copy is of a model of the same library, and so of the same size.
        unsafe { (self.library.has_changed)(self.handle) }
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.library.destroy)(self.handle) }
    }
}
