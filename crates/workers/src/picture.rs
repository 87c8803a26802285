//! The pictures that programs write, as BMP, which a browser can show.

use warpscope_sim::input::DataFile;

use crate::protocol::WrittenFile;

const MAX_PIXELS: usize = 1 << 24;
const BMP_HEADER_BYTES: u32 = 26;

impl From<DataFile> for WrittenFile {
    fn from(file: DataFile) -> Self {
        Self { picture: as_bmp(&file.bytes), file }
    }
}

/// `None` for a file that is no whole PGM, PPM or BMP picture.
fn as_bmp(file: &[u8]) -> Option<Vec<u8>> {
    match file {
        [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..] if file.len() > BMP_HEADER_BYTES as usize => {
            Some(file.to_vec())
        }
        [b'P', kind @ (b'2' | b'3' | b'5' | b'6'), rest @ ..] => from_netpbm(*kind, rest),
        _ => None,
    }
}

/// `kind` is the digit after the file's `P`, and `rest` all that follows it.
fn from_netpbm(kind: u8, mut rest: &[u8]) -> Option<Vec<u8>> {
    let width = u16::try_from(read_number(&mut rest)?).ok()?;
    let height = u16::try_from(read_number(&mut rest)?).ok()?;
    let white = u16::try_from(read_number(&mut rest)?).ok().filter(|&white| white > 0)?;
    let pixels = usize::from(width) * usize::from(height);
    if !(1..=MAX_PIXELS).contains(&pixels) {
        return None;
    }

    let is_text = kind <= b'3';
    let is_grey = kind == b'2' || kind == b'5';
    let mut read_level = || {
        let mut read_byte = || rest.split_off_first().map(|&byte| u32::from(byte));
        let level = match white {
            _ if is_text => read_number(&mut rest)?,
            ..=255 => read_byte()?,
            _ => read_byte()? << 8 | read_byte()?,
        };
        Some((level.min(white.into()) * 255 / u32::from(white)) as u8)
    };

    let mut rows = Vec::new();
    for _ in 0..height {
        let mut row = Vec::new();
        for _ in 0..width {
            let red = read_level()?;
            let [green, blue] = if is_grey { [red, red] } else { [read_level()?, read_level()?] };
            row.extend([blue, green, red]);
        }
        row.resize(row.len().next_multiple_of(4), 0);
        rows.push(row);
    }
    rows.reverse();
    Some(bmp(width, height, &rows.concat()))
}

/// Reads past comments to the next number, and takes the one space after it.
fn read_number(rest: &mut &[u8]) -> Option<u32> {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        let line_end = rest.iter().position(|&byte| byte == b'\n')?;
        *rest = rest[line_end..].trim_ascii_start();
    }
    let length = rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len());
    let number: i64 = str::from_utf8(&rest[..length]).ok()?.parse().ok()?;
    *rest = rest.get(length + 1..).unwrap_or_default();
    Some(number.clamp(0, u32::MAX.into()) as u32)
}

/// The oldest and plainest form, with 24 bits to a pixel. `rows` run from the bottom up.
fn bmp(width: u16, height: u16, rows: &[u8]) -> Vec<u8> {
    const DESCRIPTION_BYTES: u32 = 12;
    const PLANES: u16 = 1;
    const PIXEL_BITS: u16 = 24;

    let file_bytes = BMP_HEADER_BYTES + rows.len() as u32;
    let sizes = [file_bytes, 0, BMP_HEADER_BYTES, DESCRIPTION_BYTES];
    let mut file = b"BM".to_vec();
    file.extend(sizes.map(u32::to_le_bytes).as_flattened());
    file.extend([width, height, PLANES, PIXEL_BITS].map(u16::to_le_bytes).as_flattened());
    file.extend(rows);
    file
}

#[cfg(test)]
mod tests {
    use super::as_bmp;

    fn pixels(file: &[u8]) -> Option<Vec<u8>> {
        as_bmp(file).map(|bmp| bmp[26..].to_vec())
    }

    #[test]
    fn text_and_binary_forms_give_the_same_pixels() {
        let bottom_up = Some(vec![255, 0, 0, 0, 0, 0, 255, 0]);
        assert_eq!(pixels(b"P3\r\n# two dots\r\n1 2\r\n15\r\n15 0 0\r\n0 0 15"), bottom_up);
        assert_eq!(pixels(b"P6 1 2 255\n\xff\0\0\0\0\xff"), bottom_up);
        assert_eq!(pixels(b"P5 1 1 65535\n\x80\x80"), Some(vec![128, 128, 128, 0]));
        assert_eq!(pixels(b"P5 1 1 255\n\n"), Some(vec![10, 10, 10, 0]));
    }

    #[test]
    fn what_is_cut_off_or_absurd_is_no_picture() {
        let files: [&[u8]; _] =
            [b"P6 2 2 255\nabc", b"P2 0 0 1", b"P2 1 1 0 0", b"P5 65535 65535 255\n", b"BM"];
        for file in files {
            assert_eq!(as_bmp(file), None);
        }
    }
}
