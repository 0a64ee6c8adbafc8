//! Macros that replace `for` and `?`, which const code lacks.

/// Loops over a slice.
macro_rules! for_each {
    (for ($index:ident, $item:ident) in $($slice:ident).+ $body:block) => {{
        let mut count = 0;
        for_each!(for $item in $($slice).+ {
            let $index = count;
            count += 1;
            $body
        })
    }};
    (for $item:ident in $($slice:ident).+ $body:block) => {{
        let mut rest: &[_] = $($slice).+;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    }};
}

/// Iterates over the JSON members of every alternative of an `UnwrappedShape`.
macro_rules! for_each_member {
    (for $member:ident in ($unwrapped:expr, $mode:expr) $body:block) => {{
        let (mut alternative, mut index) = (0, 0);
        while alternative < count_alternatives($unwrapped) {
            if let Some($member) = get_member($unwrapped, $mode, alternative, index) {
                index += 1;
                $body
            } else {
                (alternative, index) = (alternative + 1, 0);
            }
        }
    }};
}

/// Whether an `UnwrappedShape` has a marker that matches the pattern.
macro_rules! has_marker {
    ($value:expr, $pattern:pat) => {{
        let mut markers = $value.iter_markers();
        loop {
            match markers.next() {
                Some($pattern) => break true,
                Some(_) => {}
                None => break false,
            }
        }
    }};
}

/// Unwraps `$result` or returns its error, like the `?` operator. If `$site` is given, sets the
/// error's site.
macro_rules! const_try {
    ($result:expr $(, $site:expr)?) => {
        match $result {
            Ok(value) => value,
            Err(error) => return Err(error$(.with_site($site))?),
        }
    };
}

/// Builds a compile error, as `format!` builds a string. `{here}` is the placeholder for the type
/// and field that have the error.
macro_rules! message {
    ($template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        crate::verify::error::message::CompileError::from_template(
            $template,
            &[$((stringify!($name), message!(@value $name $($value)?))),*],
        )
    };
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// Returns a [`message!`] as the error. `at site;` sets the error's site.
macro_rules! bail {
    (at $site:expr; $($message:tt)+) => { return Err(message!($($message)+).with_site($site)) };
    ($($message:tt)+) => { return Err(message!($($message)+)) };
}
