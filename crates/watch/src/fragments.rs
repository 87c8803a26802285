//! WMMA fragments as the tiles that they are part of: which lane holds which element.

use serde::{Deserialize, Serialize};
use warpscope_lang::types::{Type, TypeKind};
use warpscope_sim::code::Variable;
use warpscope_sim::gpu::WARP_SIZE;

use super::frame::Scene;
use super::variables::{number_kind, widened};
use super::view::NumberFormat;

const MOST_SHOWN: usize = 6;

/// The tile that a warp's lanes hold in one fragment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FragmentView {
    pub name: String,
    /// "matrix_a", "matrix_b" or "accumulator".
    pub role: String,
    pub columns: usize,
    pub number: NumberFormat,
    /// The tile's elements, row by row.
    pub elements: Vec<TileElement>,
}

/// One number of a tile, and the lane that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TileElement {
    pub lane: u8,
    /// The element's place in that lane's `x`.
    pub index: u8,
    pub value: Option<u64>,
}

/// What the type of a fragment says of its tile. `tensor_cores.cuh` loads it in the same way.
pub struct TileShape {
    role: String,
    pub m: usize,
    pub n: usize,
    pub k: usize,
    element: Type,
}

impl TileShape {
    pub fn of(ty: &Type) -> Option<Self> {
        let TypeKind::Record(record) = &ty.kind else { return None };
        let arguments = record.name.strip_prefix("nvcuda::wmma::fragment<nvcuda::wmma::")?;
        let mut arguments = arguments.split(", ");
        let role = arguments.next()?.into();
        let mut size = || arguments.next()?.parse().ok();
        let element = ty.layout()?.fields.first()?.ty.innermost_element().clone();
        Some(Self { role, m: size()?, n: size()?, k: size()?, element })
    }

    fn rows_and_columns(&self) -> (usize, usize) {
        match &self.role[..] {
            "matrix_a" => (self.m, self.k),
            "matrix_b" => (self.k, self.n),
            _ => (self.m, self.n),
        }
    }

    /// The row and the column of `x[index]` in a lane.
    fn place(&self, lane: usize, index: usize) -> (usize, usize) {
        let is_turned = self.n == 32;
        let is_sum = self.role == "accumulator";
        let in_word = (4 / self.element.size().unwrap_or(4) as usize).max(1);
        let neighbours = if is_sum { 2 } else { in_word };
        let block = index / neighbours;
        let (block_row, block_column) = if is_sum {
            let block_rows = self.m.max(self.n) / 8;
            (block % block_rows, block / block_rows)
        } else {
            let along = self.k / (4 * neighbours);
            let is_tall = (self.role == "matrix_a") != is_turned;
            if is_tall {
                (block / (2 * along) * 2 + block % 2, block / 2 % along)
            } else {
                (block / along, block % along)
            }
        };
        let line = 8 * block_row + lane / 4;
        let along_line = (4 * block_column + lane % 4) * neighbours + index % neighbours;
        if self.role == "matrix_b" || is_sum && is_turned {
            (along_line, line)
        } else {
            (line, along_line)
        }
    }
}

/// Collects the name and the offset of each fragment in a variable, which may be an array.
fn fragments_in(name: String, ty: &Type, offset: u64, found: &mut Vec<(String, u64)>) {
    let TypeKind::Array(element, length) = &ty.kind else { return found.push((name, offset)) };
    for index in 0..length.unwrap_or(0).min(MOST_SHOWN as u64) {
        let offset = offset + index * element.size().unwrap_or(0);
        fragments_in(format!("{name}[{index}]"), element, offset, found);
    }
}

impl Scene<'_> {
    /// The variables in scope that hold fragments. Those that the step names come first.
    pub fn fragment_variables(&self) -> Vec<(&Variable, TileShape)> {
        let site = self.code.site(self.step.site);
        let mut variables = Vec::new();
        for (_, variable) in self.code.variables_in(site.scope) {
            if let Some(shape) = TileShape::of(variable.ty.innermost_element()) {
                variables.push((variable, shape));
            }
        }

        let statement = self.code.sources.text(site.span);
        let words = || statement.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        variables.reverse();
        variables.sort_by_key(|(variable, _)| !words().any(|word| word == &*variable.name));
        variables
    }

    pub fn fragments(&self) -> Vec<FragmentView> {
        let variables = self.fragment_variables();
        // Each variable gets its share of the room, so that a large array hides no other.
        let each = (MOST_SHOWN / variables.len().max(1)).max(1);
        let mut views = Vec::new();
        for (variable, shape) in variables.iter().take(MOST_SHOWN) {
            let mut found = Vec::new();
            fragments_in(variable.name.to_string(), &variable.ty, 0, &mut found);
            for (name, offset) in found.into_iter().take(each) {
                views.extend(self.fragment(variable, shape, name, offset));
            }
        }

        // A, B and C keep their places from step to step.
        fn order(view: &FragmentView) -> impl Ord {
            (view.role == "accumulator", &view.role, &view.name)
        }
        views.sort_by(|left, right| order(left).cmp(&order(right)));
        views
    }

    fn fragment(
        &self,
        variable: &Variable,
        shape: &TileShape,
        name: String,
        offset: u64,
    ) -> Option<FragmentView> {
        let scalar = shape.element.scalar()?;
        let (rows, columns) = shape.rows_and_columns();
        let mut elements = vec![TileElement::default(); rows * columns];
        for lane in 0..WARP_SIZE {
            for index in 0..rows * columns / WARP_SIZE {
                let (row, column) = shape.place(lane, index);
                let offset = offset + index as u64 * scalar.size();
                let bits = self.read(variable, offset, &shape.element, lane);
                let value = bits.map(|bits| widened(bits, scalar));
                *elements.get_mut(row * columns + column)? =
                    TileElement { lane: lane as u8, index: index as u8, value };
            }
        }
        Some(FragmentView {
            name,
            role: shape.role.clone(),
            columns,
            number: number_kind(scalar),
            elements,
        })
    }
}
