//! Transparent decompression of gzip input.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The maximum decompressed size of one file.
pub(super) const MAX_DECOMPRESSED_BYTES: u64 = 4 << 30;

/// A stream of bytes.
pub(crate) type ByteStream<'a> = Box<dyn Read + Send + 'a>;

/// Returns the content of `reader`, decompressed if it starts with gzip's magic number.
pub(super) fn decompress<'a>(reader: impl Read + Send + 'a) -> io::Result<ByteStream<'a>> {
    decompress_with_limit(reader, MAX_DECOMPRESSED_BYTES)
}

fn decompress_with_limit<'a>(mut reader: impl Read + Send + 'a, max_bytes: u64) -> io::Result<ByteStream<'a>> {
    let mut head = Vec::new();
    reader.by_ref().take(MAGIC.len() as u64).read_to_end(&mut head)?;
    let is_compressed = head == MAGIC;
    let reader = Cursor::new(head).chain(reader);
    if !is_compressed {
        return Ok(Box::new(reader));
    }
    Ok(Box::new(LimitedDecoder(MultiGzDecoder::new(reader).take(max_bytes + 1))))
}

/// Returns `path` without a final `.gz`.
pub(super) fn strip_gzip_extension(path: &Path) -> PathBuf {
    let is_compressed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    if is_compressed { path.with_extension("") } else { path.to_owned() }
}

struct LimitedDecoder<R>(io::Take<MultiGzDecoder<R>>);

impl<R: Read> Read for LimitedDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let describe =
            |error: io::Error| io::Error::new(error.kind(), format!("cannot decompress the gzip data: {error}"));
        let byte_count = self.0.read(buffer).map_err(describe)?;
        if self.0.limit() == 0 {
            return Err(io::Error::other("the gzip data expands beyond the limit of 4 GiB; decompress it first"));
        }
        Ok(byte_count)
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;

    use super::*;

    fn compress_text(text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut bytes).unwrap();
        bytes
    }

    fn decompress_to_string(bytes: &[u8], max_bytes: u64) -> io::Result<String> {
        io::read_to_string(decompress_with_limit(bytes, max_bytes)?)
    }

    #[test]
    fn decompress_with_concatenated_members_returns_all_of_them() {
        assert_eq!(decompress_to_string(&[compress_text("ab"), compress_text("cd")].concat(), 4).unwrap(), "abcd");
    }

    #[test]
    fn decompress_past_limit_or_truncated_returns_error() {
        let bytes = compress_text("abcde");
        assert!(decompress_to_string(&bytes, 4).unwrap_err().to_string().contains("limit"));
        assert!(
            decompress_to_string(&bytes[..bytes.len() - 3], 9).unwrap_err().to_string().contains("cannot decompress")
        );
    }
}
