use structural_schema::StructuralSchema;

#[derive(StructuralSchema)]
struct Route {
    receiver: String,
    routes: Vec<Route>,
}

#[derive(StructuralSchema)]
struct Parent {
    route: Route,
}

fn main() {}
