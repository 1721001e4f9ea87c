"""What search and topics share: documents, their passages, and the terms in those."""
