//! The standard library's collections, pointers and tuples.

use crate::StructuralSchema;
use crate::shape::{Collection, Count, Marker, Ref, Shape};
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::rc::{self, Rc};
use std::sync::{self, Arc, Mutex, RwLock};

macro_rules! fixed_list_shape {
    ($items:expr, $length:expr) => {
        Shape::Marked(
            Ref::new(&Shape::List($items, Collection::Fixed)),
            &[
                Marker::Count(Count::MIN_ITEMS, $length as i64),
                Marker::Count(Count::MAX_ITEMS, $length as i64),
            ],
        )
    };
}

impl_shapes! {
    #[T: StructuralSchema] Option<T> => Shape::Option(T::SHAPE);
    #[T: StructuralSchema + ?Sized] rc::Weak<T> => Shape::Option(T::SHAPE);
    #[T: StructuralSchema + ?Sized] sync::Weak<T> => Shape::Option(T::SHAPE);
    #[T: StructuralSchema] [T] => Shape::List(T::SHAPE, Collection::Sequence);
    #[T: StructuralSchema] Vec<T> => Shape::List(T::SHAPE, Collection::Sequence);
    #[T: StructuralSchema, const N: usize] [T; N] => fixed_list_shape!(T::SHAPE, N);
    #[T: StructuralSchema] BTreeSet<T> => Shape::List(T::SHAPE, Collection::Set);
    #[T: StructuralSchema, S] HashSet<T, S> => Shape::List(T::SHAPE, Collection::Set);
    #[K: StructuralSchema, V: StructuralSchema] BTreeMap<K, V> =>
        Shape::Map { key: K::SHAPE, value: V::SHAPE };
}

impl_same_shape! {
    #[T: StructuralSchema] VecDeque<T> => [T];
    #[T: StructuralSchema] LinkedList<T> => [T];
    #[T: StructuralSchema] BinaryHeap<T> => [T];
    #[K: StructuralSchema, V: StructuralSchema, S] HashMap<K, V, S> => BTreeMap<K, V>;
    #[T: ?Sized] PhantomData<T> => ();
    #[T: StructuralSchema + ?Sized] &T => T;
    #[T: StructuralSchema + ?Sized] &mut T => T;
    #[T: StructuralSchema + ?Sized] Box<T> => T;
    #[T: StructuralSchema + ?Sized] Rc<T> => T;
    #[T: StructuralSchema + ?Sized] Arc<T> => T;
    #[T: StructuralSchema + ToOwned + ?Sized] Cow<'_, T> => T;
    #[T: StructuralSchema + ?Sized] Cell<T> => T;
    #[T: StructuralSchema + ?Sized] RefCell<T> => T;
    #[T: StructuralSchema + ?Sized] Mutex<T> => T;
    #[T: StructuralSchema + ?Sized] RwLock<T> => T;
    #[T: StructuralSchema] Reverse<T> => T;
    #[T: StructuralSchema] Wrapping<T> => T;
    #[T: StructuralSchema] Saturating<T> => T;
}

macro_rules! impl_tuple_shapes {
    () => {};
    ($($member:ident)+) => {
        impl_shapes! {
            #[$($member: StructuralSchema),+] ($($member,)+) =>
                fixed_list_shape!(
                    Ref::new(&Shape::TupleItems(&[$($member::SHAPE),+])),
                    [$(stringify!($member)),+].len()
                );
        }
        impl_tuple_shapes!(@shorter $($member)+);
    };
    (@shorter $first:ident $($rest:ident)*) => { impl_tuple_shapes!($($rest)*); };
}

impl_tuple_shapes!(A B C D E F G H I J K L M N O P);
