//! A connection after the login, read and written between ticks without waiting.
//!
//! It is taken out of tokio's hands, which would wake the thread for every packet that arrives.

use std::{
    io::{self, Cursor, ErrorKind, Read, Write},
    net::TcpStream,
};

use azalea::protocol::{
    connect::{RawReadConnection, RawWriteConnection},
    read::read_raw_packet_from_buffer,
    write::encode_to_network_packet,
};
use azalea_crypto::{Aes128CfbDec, Aes128CfbEnc, decrypt_packet};

/// A server that leaves this much unread has stopped listening.
const MOST_UNSENT_BYTES: usize = 8 << 20;
/// So that a server that never pauses cannot hold up the tick.
const MOST_BYTES_AT_ONCE: usize = 1 << 20;

pub(super) struct Socket {
    stream: TcpStream,
    compression_threshold: Option<u32>,
    decryption: Option<Aes128CfbDec>,
    encryption: Option<Aes128CfbEnc>,
    /// Decrypted, and read up to the cursor.
    received: Cursor<Vec<u8>>,
    is_closed: bool,
    unsent: Vec<u8>,
}

impl Socket {
    pub(super) fn new((reader, writer): (RawReadConnection, RawWriteConnection)) -> io::Result<Self> {
        let stream = reader.read_stream.reunite(writer.write_stream).map_err(io::Error::other)?;
        Ok(Self {
            stream: stream.into_std()?,
            compression_threshold: writer.compression_threshold,
            decryption: reader.dec_cipher,
            encryption: writer.enc_cipher,
            received: reader.buffer,
            is_closed: false,
            unsent: Vec::new(),
        })
    }

    /// Takes in what has arrived.
    pub(super) fn fill(&mut self) {
        let used = self.received.position() as usize;
        self.received.set_position(0);
        let bytes = self.received.get_mut();
        bytes.drain(..used);
        let old = bytes.len();
        self.is_closed |= match (&self.stream).take(MOST_BYTES_AT_ONCE as u64).read_to_end(bytes) {
            Ok(length) => length < MOST_BYTES_AT_ONCE,
            Err(error) => error.kind() != ErrorKind::WouldBlock,
        };
        if let Some(cipher) = &mut self.decryption {
            decrypt_packet(cipher, &mut bytes[old..]);
        }
    }

    /// The id and body of the next packet that was taken in whole. After an error nothing more can be read.
    pub(super) fn read(&mut self) -> io::Result<Option<Box<[u8]>>> {
        // Like the vanilla client, take a compressed packet however small it is.
        let threshold = self.compression_threshold.map(|_| 0);
        match read_raw_packet_from_buffer::<tokio::io::Empty>(&mut self.received, threshold) {
            Ok(None) if self.is_closed => Err(ErrorKind::UnexpectedEof.into()),
            read => read.map_err(|error| io::Error::other(error.to_string())),
        }
    }

    /// Sends as much as the system takes now. The rest goes with the next call.
    pub(super) fn write(&mut self, packets: impl IntoIterator<Item = Box<[u8]>>) -> io::Result<()> {
        for packet in packets {
            self.unsent.extend(encode_to_network_packet(&packet, self.compression_threshold, &mut self.encryption));
        }
        while !self.unsent.is_empty() {
            match self.stream.write(&self.unsent) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == ErrorKind::WouldBlock && self.unsent.len() < MOST_UNSENT_BYTES => break,
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
