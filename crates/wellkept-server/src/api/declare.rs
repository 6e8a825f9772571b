//! The macro that makes a route, an OpenAPI entry and a client call from one declaration.

/// Turns each declaration into a method of [`Handle`](crate::Handle), which runs its body on a
/// local space or sends it to a server, and into the [`Endpoint`](super::Endpoint) that serves it.
///
/// `route` gives the method, the path, the least role and the load. `before` and `after` name what a
/// client does with its own disk to the input and to the reply. The parameters are the space, then
/// `{id}` if the path has one, then the input if there is any.
macro_rules! operations {
    ($(
        $(#[doc = $about:literal])+
        #[route($method:ident $path:literal, $role:ident, $load:ident)]
        $(#[before($before:path)])?
        $(#[after($after:path)])?
        fn $name:ident($space:ident $(, {$id:ident})? $(, $input:ident: $Input:ty)?) -> $Reply:ty
        $body:block
    )+) => {
        #[allow(non_upper_case_globals, reason = "each is named after its operation")]
        mod routes {
            use super::{Load, Method, Role, Route};

            $(pub(super) const $name: Route = Route {
                name: stringify!($name),
                about: concat!($($about),+),
                method: Method::$method,
                path: $path,
                role: Role::$role,
                load: Load::$load,
            };)+
        }

        impl $crate::Handle {$(
            $(#[doc = $about])+
            pub fn $name(&self $(, $id: &str)? $(, $input: $Input)?) -> Result<$Reply> {
                match &self.0 {
                    $crate::handle::Backend::Local($space) => $body,
                    $crate::handle::Backend::Remote(client) => {
                        let id = [$($id,)? ""][0];
                        let input = ($($input,)? (),).0;
                        $(let input = $before(client, input)?;)?
                        client.call(&routes::$name, id, input)
                            $(.and_then(|reply| $after(client, reply)))?
                    }
                }
            }
        )+}

        pub(crate) fn endpoints() -> Vec<$crate::api::Endpoint> {
            use $crate::api::{Call, Endpoint, route::Shape};
            vec![$(Endpoint {
                route: routes::$name,
                input: None$(.or(Some(Shape::of::<$Input>())))?,
                reply: Shape::of::<$Reply>(),
                run: |call| {
                    $(let $id = call.id.as_str();)?
                    $(let $input = Call::input(call.input)?;)?
                    Call::reply($crate::Handle::from(call.space).$name($($id,)? $($input)?)?)
                },
            }),+]
        }
    };
}

pub(super) use operations;
