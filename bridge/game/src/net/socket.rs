//! A connection after the login, read and written between ticks without waiting.

use std::io::{self, ErrorKind};

use azalea::protocol::{
    connect::{RawReadConnection, RawWriteConnection},
    write::encode_to_network_packet,
};

/// A server that leaves this much unread has stopped listening.
const MOST_UNSENT_BYTES: usize = 8 << 20;

pub(super) struct Socket {
    reader: RawReadConnection,
    writer: RawWriteConnection,
    unsent: Vec<u8>,
}

impl Socket {
    pub(super) fn new((mut reader, writer): (RawReadConnection, RawWriteConnection)) -> Self {
        // Like the vanilla client, take a compressed packet however small it is.
        reader.compression_threshold = reader.compression_threshold.map(|_| 0);
        Self { reader, writer, unsent: Vec::new() }
    }

    /// The id and body of the next packet that has arrived whole. After an error nothing more can be read.
    pub(super) fn read(&mut self) -> io::Result<Option<Box<[u8]>>> {
        self.reader.try_read().map_err(|error| io::Error::other(error.to_string()))
    }

    /// Sends as much as the system takes now. The rest goes with the next call.
    pub(super) fn write(&mut self, packets: impl IntoIterator<Item = Box<[u8]>>) -> io::Result<()> {
        let RawWriteConnection { write_stream, compression_threshold, enc_cipher } = &mut self.writer;
        for packet in packets {
            self.unsent.extend(encode_to_network_packet(&packet, *compression_threshold, enc_cipher));
        }
        while !self.unsent.is_empty() {
            match write_stream.try_write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock && self.unsent.len() < MOST_UNSENT_BYTES => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
